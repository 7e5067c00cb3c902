; What the installer says. It speaks Chinese on a Chinese Windows, and English on any other.

!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
SetFont /LANG=${LANG_SIMPCHINESE} "Microsoft YaHei UI" 9

!macro Words name english chinese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!define Words "!insertmacro Words"

${Words} Wangzhen "Wangzhen" "望诊"
${Words} Practice "Wangzhen (practice)" "望诊（练习模式）"
${Words} EntryName "Wangzhen" "望诊 Wangzhen"
${Words} Purpose "Tongue and face inspection station" "中医舌诊、面诊工作站"

${Words} Welcome \
  "$(Purpose).$\n$\n$Plan$\n$\nNo network is needed. Installing, upgrading and removing the program never touch the patients' records." \
  "$(Purpose)。$\n$\n$Plan$\n$\n安装无需联网。安装、升级和卸载程序都不会改动病历。"
${Words} PlanEveryone \
  "It will be installed for every user of this PC." \
  "将为这台电脑的所有用户安装。"
${Words} PlanOneUser \
  "It will be installed for your Windows account alone. To install it for every user, right-click the installer and choose Run as administrator." \
  "将只为当前 Windows 账户安装。如需为所有用户安装，请右键单击安装程序，选择“以管理员身份运行”。"
${Words} PlanUpgrade \
  "It will replace version $Installed. Close Wangzhen first. PCs that share their records all need the same version." \
  "将替换已安装的 $Installed 版，请先关闭望诊。共用病历的各台电脑须安装同一版本。"

${Words} Station "Wangzhen" "望诊工作站"
${Words} AboutStation \
  "Registration, photos, findings, risks and reports." \
  "登记、拍摄、舌面象分析、风险评估和报告。"
${Words} Training "Model training" "模型训练"
${Words} AboutTraining \
  "For the PC that keeps the records: trains risk models on your own cases. It also brings SAM, for outlines." \
  "用本机构的病例训练风险模型，并辅助修正轮廓（SAM）。只有保存病历的主机才能训练。"
${Words} Firewall "Let other rooms through the firewall" "允许其他诊室通过防火墙连接本机"
${Words} AboutFirewall \
  "Only for a PC that keeps the records of several rooms. It opens TCP port 7420 and UDP port 5353." \
  "仅在为多个诊室保存病历的主机上勾选。将为望诊开放 TCP 7420 和 UDP 5353 端口。"
${Words} ChooseFolder \
  "The program goes into this folder. The patients' records are kept apart from it, in each Windows user's own folder." \
  "程序将安装到下面的文件夹。病历与程序分开，保存在各 Windows 用户自己的文件夹中。"

${Words} Preparing "Preparing…" "正在准备……"
${Words} Copying "Copying the program. This takes a few minutes…" "正在复制程序，需要几分钟……"
${Words} Trying "Checking that the program starts…" "正在检查程序能否启动……"
${Words} RemovingOld "Removing the earlier version…" "正在清除旧版本……"
${Words} Removing "Removing the program…" "正在删除程序……"
${Words} NothingChanged "Stopped. Nothing has been changed." "已中止，未作任何更改。"

${Words} Finished "Wangzhen is installed" "望诊已安装完成"
${Words} WhereToStart \
  "Open it from the desktop or the Start menu. To try it without a patient or a camera, choose “$(Practice)” in the Start menu." \
  "可从桌面或“开始”菜单打开。如需在没有患者和相机时试用，请在“开始”菜单中选择“$(Practice)”。"
${Words} OpenNow "Open Wangzhen now" "立即打开望诊"
${Words} RecordsStay \
  "Only the program will be removed. The patients' records, the settings and the backups stay, and open again when Wangzhen is installed again." \
  "只删除程序。病历、设置和备份都会保留，重新安装望诊后可继续使用。"

${Words} OldWindows \
  "Wangzhen needs 64-bit Windows 10 (version 1809 or later) or Windows 11. This PC's Windows is older, so nothing was installed." \
  "望诊需要 64 位的 Windows 10（1809 或更高版本）或 Windows 11。这台电脑的 Windows 版本过低，无法安装。"
${Words} SecondSetup \
  "Wangzhen is already being installed or removed. Wait until that has finished." \
  "望诊的安装或卸载程序已在运行，请等待其完成。"
${Words} NeedsAdministrator \
  "Wangzhen is installed for every user of this PC, so only an administrator can upgrade or remove it. Right-click this program and choose Run as administrator, or ask the IT department." \
  "望诊是为这台电脑的所有用户安装的，只有管理员才能升级或卸载。请右键单击本程序，选择“以管理员身份运行”，或联系信息科。"
${Words} FirewallNeedsAdministrator \
  "The firewall can be opened only when an administrator installs Wangzhen for every user." \
  "只有管理员为所有用户安装望诊时，才能设置防火墙。"
${Words} FirewallFailed \
  "The firewall's rules could not be added. For other rooms to connect, ask the IT department to allow TCP port 7420 and UDP port 5353." \
  "未能添加防火墙规则。如需其他诊室连接本机，请联系信息科开放 TCP 7420 和 UDP 5353 端口。"
${Words} YesOrNo "write yes or no." "请填写 yes 或 no。"
${Words} NewerInstalled \
  "Version $Installed is installed, which is newer than ${VERSION}. An earlier version may not open its records, so nothing was changed." \
  "已安装的 $Installed 版比本安装程序（${VERSION}）更新。旧版本可能无法打开新版本的病历，因此未作任何更改。"
${Words} StillOpen \
  "Wangzhen is open on this PC, perhaps under another Windows account or as a command.$\n$\nFinish the patient's visit, close Wangzhen, and click Retry." \
  "望诊正在这台电脑上运行（也可能在其他 Windows 账户下，或在命令行中）。$\n$\n请先完成当前患者的就诊，关闭望诊，再单击“重试”。"
${Words} FolderHeld \
  "Another program is using a file in $INSTDIR.$\n$\nClose any window that shows this folder or Wangzhen's manual, let the virus scanner finish, and click Retry." \
  "其他程序正在使用 $INSTDIR 中的文件。$\n$\n请关闭显示该文件夹或望诊手册的窗口，等杀毒软件扫描结束，再单击“重试”。"
${Words} ForeignFolder \
  "$0 exists, and is not Wangzhen's. Choose another folder." \
  "$0 已存在，且不属于望诊。请选择其他文件夹。"
${Words} LongFolder \
  "This folder's path is too long for Windows. Choose a shorter one, such as D:\Wangzhen." \
  "该文件夹的路径过长。请选择较短的路径，例如 D:\Wangzhen。"
${Words} ReadOnlyFolder \
  "$INSTDIR cannot be written to. Choose another folder, or run the installer as an administrator." \
  "无法写入 $INSTDIR。请选择其他文件夹，或以管理员身份运行安装程序。"
${Words} FullDisk \
  "The disk of $INSTDIR has $1 MB free, and $0 MB are needed. Make room, and run the installer again." \
  "$INSTDIR 所在磁盘的可用空间为 $1 MB，安装需要 $0 MB。请清理磁盘后重新运行安装程序。"
${Words} OldOneKept \
  "The new version does not start on this PC, so version $Installed has been kept. If a virus scanner has blocked a file, allow the folder $INSTDIR, and run the installer again." \
  "新版本无法在这台电脑上启动，已保留原来的 $Installed 版。如果杀毒软件拦截了文件，请将 $INSTDIR 加入信任区，再重新运行安装程序。"
${Words} DoesNotStart \
  "Wangzhen does not start on this PC. If a virus scanner has blocked a file, allow the folder $INSTDIR, and run the installer again. An N edition of Windows also needs Microsoft's Media Feature Pack." \
  "望诊无法在这台电脑上启动。如果杀毒软件拦截了文件，请将 $INSTDIR 加入信任区，再重新运行安装程序。Windows N 版还需要安装微软的媒体功能包。"
